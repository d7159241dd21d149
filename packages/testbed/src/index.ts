export { type Certificates, makeCertificates } from './certificates.js';
export * from './etcd/index.js';
export * from './mariadb/index.js';
export * from './postgres/index.js';
export { installPrograms } from './programs.js';
export * from './redis/index.js';
export { freePort, scratchFolder } from './scratch.js';
export type { Server, Topology } from './server.js';
export * from './zookeeper/index.js';
