export { EtcdCluster, etcdTopologies } from './cluster.js';
export { type LocalEtcd, startEtcd, startLocalEtcd } from './server.js';
