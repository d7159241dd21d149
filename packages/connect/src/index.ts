export * from '@anylock/core';
export { type ConnectOptions, connect } from './connect.js';
