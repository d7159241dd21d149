import type { Finding } from '@anylock/core/adapter';

export function findingsOf(variables: Record<string, string | undefined>): Finding[] {
  const { version, innodb_flush_log_at_trx_commit: flush, log_bin, sync_binlog, wsrep_on } = variables;
  const logged = log_bin === 'ON';
  const durable = flush !== '0' && flush !== '2' && (!logged || sync_binlog === '1');
  const manyWriters = wsrep_on === 'ON' || variables.group_replication_single_primary_mode === 'OFF';
  return [
    { subject: 'server', detail: `version ${version}` },
    {
      subject: 'durability',
      detail: `innodb_flush_log_at_trx_commit is ${flush}${logged ? `, sync_binlog is ${sync_binlog}` : ''}`,
      ...(!durable && {
        fix: 'Set innodb_flush_log_at_trx_commit = 1 and sync_binlog = 1. Otherwise every restart stops grants for one ttl, and a crash can lose done-marks.',
      }),
    },
    {
      subject: 'replicas',
      detail: `${logged ? 'the binary log is on' : 'no binary log'}; a promoted replica grants nothing for one ttl`,
      ...(manyWriters && {
        fix: 'This cluster has several writers. Send every lock client to the same one.',
      }),
    },
  ];
}
