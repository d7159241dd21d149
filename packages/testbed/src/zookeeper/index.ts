export { startZooKeeperEnsemble, type ZooKeeperEnsemble } from './ensemble.js';
export { askZooKeeper, type ZooKeeperMember } from './member.js';
export { startSecureZooKeeper } from './secure.js';
export { type LocalZooKeeper, startLocalZooKeeper, startZooKeeper } from './standalone.js';
export { zooKeeperTopologies } from './topologies.js';
