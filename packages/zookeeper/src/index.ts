export type { ZooKeeperSettings, ZooKeeperTarget } from './config.js';
export { createZooKeeperLockProvider } from './provider.js';
