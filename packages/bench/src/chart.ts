import { type Result, ratio } from './results.js';

const SERIES = [
  ['serial', '#0072b2'],
  ['many', '#009e73'],
  ['hot', '#d55e00'],
  ['relay', '#cc79a7'],
] as const;
const ROW = 84;

/** A log scale, so that half the peer's speed is as long a bar as twice. */
function x(value: number): number {
  return Math.round(290 + 72 * Math.log2(value));
}

export function ratioChart(results: Result[]): string {
  const height = 70 + ROW * results.length;
  const grid = [0.5, 1, 2, 4, 8, 16, 32].map(
    (value) =>
      `<path d="M${x(value)} 34V${height - 30}" stroke="${value === 1 ? '#222' : '#ddd'}"/>` +
      `<text x="${x(value)}" y="${height - 12}" text-anchor="middle">${value}×</text>`,
  );
  const bars = results.flatMap((result, row) => [
    `<text x="12" y="${81 + row * ROW}" font-weight="bold">${result.backend.title}</text>`,
    ...SERIES.map(([workload, colour], index) => {
      const value = ratio(result, workload);
      const y = 42 + row * ROW + index * 18;
      const [left, right] = [Math.min(x(1), x(value)), Math.max(x(1), x(value))];
      return (
        `<rect x="${left}" y="${y}" width="${right - left}" height="15" fill="${colour}"/>` +
        `<text x="${right + 6}" y="${y + 12}">${workload} ${value.toFixed(2)}×</text>`
      );
    }),
  ]);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 ${height}" font-family="sans-serif" font-size="13" fill="#222">`,
    `<rect width="760" height="${height}" fill="#fff"/>`,
    '<text x="12" y="20">Cycles per second, anylock over its peer. Bars to the left of the line are losses.</text>',
    ...grid,
    ...bars,
    '</svg>\n',
  ].join('\n');
}
