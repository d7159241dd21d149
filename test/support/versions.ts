import { checkHistory, Trial } from '@anylock/conformance';
import { releasedModule } from '@anylock/testbed';
import { expect } from 'vitest';
import { TODAY } from './backends.js';

/** Gives `body` a trial of the release and one of today's code in one namespace, and checks their joint history. */
export async function sideBySide(release, { guarantees, fresh }, serverUrl, body) {
  const url = (await fresh?.(serverUrl)) ?? serverUrl;
  const target = { url, guarantees, ttl: 20_000 };
  await Trial.run({ ...target, module: await releasedModule(release) }, (old) =>
    Trial.run({ ...target, module: TODAY }, async (today) => {
      Object.assign(today, { namespace: old.namespace });
      await body(old, today);
      expect(checkHistory([...old.holds.values(), ...today.holds.values()])).toEqual([]);
    }),
  );
}
