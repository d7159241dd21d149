import { GUARANTEES, type Target } from '@anylock/conformance';
import { Etcd3 } from 'etcd3';

/** A plain client, for looking at the server and for playing the application or the operator. */
export function clientOf(url: string, auth?: { username: string; password: string }): Etcd3 {
  return new Etcd3({ hosts: url.replace(/^etcd:\/\//, '').split(','), auth });
}

export function targetOf(url: string): Target {
  return {
    url,
    module: `${__dirname}/../../connect`,
    guarantees: GUARANTEES.etcd,
    async stored(namespace) {
      const client = clientOf(url);
      const keys = await client
        .getAll()
        .prefix(`${namespace}/`)
        .keys()
        .finally(() => client.close());
      return keys.filter((key) => key !== `${namespace}/format` && key !== `${namespace}/evicted`);
    },
  };
}
