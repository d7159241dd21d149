export { createEtcdLockProvider } from './provider.js';
