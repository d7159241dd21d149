import { invalid, notInstalled, parseLockUrl } from '@anylock/core/adapter';
import type { CommonOptions } from './backend.js';
import { printJson } from './output.js';

type Sql = typeof import('@anylock/sql');

const DIALECTS = new Map<string, Parameters<Sql['schemaSql']>[0]>([
  ['postgres', 'postgres'],
  ['postgresql', 'postgres'],
  ['mysql', 'mysql'],
  ['mariadb', 'mysql'],
  ['sqlite', 'sqlite'],
]);

export function schema(
  name: string | undefined,
  options: CommonOptions & { schema?: string; fence?: boolean },
): void {
  const { url, json, schema, fence } = options;
  const dialect = DIALECTS.get(name?.trim().toLowerCase() ?? (url ? parseLockUrl(url).scheme : ''));
  if (dialect === undefined) throw invalid('Name a dialect: postgres, mysql, mariadb or sqlite.');
  // ANYLOCK_URL may name another backend, which says nothing about where these tables go.
  const sql = loadSql()[fence ? 'fenceSchemaSql' : 'schemaSql'](dialect, {
    schema,
    url: /^[\s'"`]*postgres(ql)?:/i.test(url ?? '') ? url : undefined,
  });
  if (json) printJson({ dialect, sql });
  else console.log(sql);
}

function loadSql(): Sql {
  try {
    return require('@anylock/sql');
  } catch (error) {
    throw notInstalled(error, 'Add the package @anylock/sql.');
  }
}
