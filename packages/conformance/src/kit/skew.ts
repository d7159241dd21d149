/** Sets this thread's wall clock ahead by `skew` ms. */
export function skewClock(skew: number): void {
  const realNow = Date.now;
  Date.now = () => realNow() + skew;
  globalThis.Date = new Proxy(Date, {
    construct: (target, args, newTarget) =>
      Reflect.construct(target, args.length > 0 ? args : [Date.now()], newTarget),
  });
}
