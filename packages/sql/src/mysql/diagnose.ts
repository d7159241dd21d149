import type { Finding } from '@anylock/core/adapter';

export function findingsOf(variables: Record<string, string | undefined>, upgraded: boolean): Finding[] {
  const { version, innodb_flush_log_at_trx_commit: flush, log_bin, sync_binlog, wsrep_on } = variables;
  const aurora = variables.aurora_version;
  const logged = log_bin === 'ON';
  const hidden = flush === undefined || log_bin === undefined || (logged && sync_binlog === undefined);
  const durable = flush !== '0' && flush !== '2' && (!logged || sync_binlog === '1');
  const manyWriters = wsrep_on === 'ON' || variables.group_replication_single_primary_mode === 'OFF';
  return [
    { subject: 'server', detail: `version ${version}${aurora ? `, Aurora ${aurora}` : ''}` },
    {
      subject: 'tables',
      detail: upgraded ? 'up to date' : 'as anylock 0.1.0 made them',
      ...(!upgraded && {
        fix: 'Have their owner run the script from `anylock schema mysql`. Until then weights, labels, results and hand-over are refused.',
      }),
    },
    {
      subject: 'durability',
      detail: `innodb_flush_log_at_trx_commit is ${flush}${logged ? `, sync_binlog is ${sync_binlog}` : ''}`,
      ...(!durable && {
        fix: 'Set innodb_flush_log_at_trx_commit = 1 and sync_binlog = 1. Otherwise every restart stops grants for one ttl, and a crash can lose done-marks.',
      }),
      ...(hidden && {
        detail: 'the server does not show whether a commit reaches the disk',
        unseen: true,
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
