import type { Guarantees } from '@anylock/core';
import type { Finding } from '@anylock/core/adapter';

export interface Description {
  readonly version: string;
  readonly schema: string;
  readonly otherSchemas: string[];
  readonly outdated: boolean;
  readonly aurora: boolean;
  readonly neon: boolean;
  readonly fsync: boolean;
  readonly autovacuum: boolean;
  readonly standbys: number;
  readonly synchronous: boolean;
  readonly missingRights: string[];
}

export function findingsOf(server: Description, { wake, failover }: Guarantees): Finding[] {
  const { version, schema, otherSchemas, outdated, fsync, autovacuum, standbys, synchronous, missingRights } =
    server;
  const { aurora, neon } = server;
  const exposed = failover === 'none' && standbys > 0 && !synchronous;
  return [
    { subject: 'server', detail: `PostgreSQL ${version}, with the tables in schema ${schema}` },
    {
      subject: 'tables',
      detail:
        otherSchemas.length > 0
          ? `other sets, whose locks are separate, are in ${otherSchemas.join(', ')}; lock.schema chooses one`
          : 'the only set in this database',
    },
    {
      subject: 'functions',
      detail: outdated
        ? 'those of 0.1.0, with no weights, labels, results or hand-over, and no guard against an old primary that runs on'
        : 'up to date',
      ...(outdated && { fix: "Have the tables' owner run the script from `anylock schema postgres`." }),
    },
    {
      subject: 'durability',
      // Neon always runs without it, and confirms a commit once its own storage has it.
      detail: neon
        ? "left to Neon's storage, which cannot be checked from here"
        : `fsync is ${fsync ? 'on' : 'off'}`,
      ...(neon && { unseen: true }),
      ...(!fsync && !neon && { fix: 'Set fsync = on, or a power cut can lose claims that are held.' }),
    },
    {
      subject: 'vacuum',
      detail: `autovacuum is ${autovacuum ? 'on' : 'off'}`,
      ...(!autovacuum && { fix: 'Set autovacuum = on, or anylock_claims grows with every lock.' }),
    },
    {
      subject: 'replicas',
      detail: aurora
        ? 'not visible on Aurora; they share its storage, but the failover of a Global Database may go unnoticed'
        : `${standbys} connected, ${synchronous ? 'synchronous' : 'asynchronous'}; a promoted one ${failover === 'none' ? 'grants at once' : 'holds off for one ttl'}`,
      ...(aurora && { unseen: true }),
      ...(exposed && { fix: 'Remove lock.holdOff=false, or a failover can give a lock two holders.' }),
    },
    {
      subject: 'pooler',
      detail: wake === 'poll' ? 'a pooler is in the way, so waiters poll' : 'none, so releases wake waiters',
      ...(wake === 'poll' && { fix: 'For faster hand-offs and less load, connect to PostgreSQL directly.' }),
    },
    {
      subject: 'rights',
      detail: missingRights.length > 0 ? `missing ${missingRights.join(', ')}` : 'all that are needed',
      ...(missingRights.length > 0 && { fix: 'Run the GRANTs at the top of `anylock schema postgres`.' }),
    },
  ];
}
