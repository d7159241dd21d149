import { FaultProxy } from '@anylock/conformance';

/** The ms that the load runs add to a round trip. */
export const [NEAR, FAR] = [1, 100];

export interface Distant extends AsyncDisposable {
  readonly url: string;
  /** So far, both ways. */
  bytes(): number;
}

/** The same servers, through proxies that add `delay` ms each way. */
export async function atDistance(url: string, delay: number): Promise<Distant> {
  const address = /127\.0\.0\.1:(\d+)/g;
  const proxies = await Promise.all(
    [...url.matchAll(address)].map(([, port]) => FaultProxy.start({ host: '127.0.0.1', port: Number(port) })),
  );
  if (proxies.length === 0) throw new Error('A run with added delay needs a server on 127.0.0.1');
  for (const proxy of proxies) proxy.delay(delay);
  let index = 0;
  return {
    url: url.replace(address, () => `127.0.0.1:${proxies[index++]?.port}`),
    bytes: () =>
      proxies
        .map((proxy) => proxy.traffic())
        .reduce((sum, { bytes, replyBytes }) => sum + bytes + replyBytes, 0),
    [Symbol.asyncDispose]: async () => void (await Promise.all(proxies.map((proxy) => proxy.close()))),
  };
}
