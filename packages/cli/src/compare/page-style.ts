export const STYLE = `
:root { color-scheme: light dark; --ink: #1c2430; --soft: #5a6575; --line: #dfe3ea; --card: #f6f8fa;
  --holder: #0072b2; --rival: #009e73; --told: #d55e00; }
@media (prefers-color-scheme: dark) { :root { --ink: #e6eaf0; --soft: #a2adbd; --line: #39424f; --card: #1d232c; } }
* { box-sizing: border-box; }
body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); max-width: 1180px; margin: 0 auto; padding: 20px 16px 40px; }
h1 { font-size: 26px; margin: 0; }
h2 { font-size: 19px; margin: 28px 0 8px; }
h3 { font-size: 15px; margin: 0; }
p { margin: 2px 0 8px; }
ul { margin: 0; padding-left: 20px; }
.note { color: var(--soft); font-size: 13px; }
table { border-collapse: collapse; width: 100%; font-size: 14px; }
th, td { text-align: left; padding: 6px 12px 6px 0; border-bottom: 1px solid var(--line); vertical-align: top; }
thead th { color: var(--soft); font-size: 13px; }
.cards { display: grid; gap: 12px; grid-template-columns: repeat(auto-fit, minmax(min(100%, 250px), 1fr)); }
.card { background: var(--card); border-radius: 8px; padding: 12px 14px; }
.label { display: flex; justify-content: space-between; gap: 8px; font-size: 13px; margin-top: 8px; overflow-wrap: anywhere; }
.label b { white-space: nowrap; }
.track { position: relative; height: 12px; margin: 3px 0; background: var(--line); border-radius: 2px; }
.track i { position: absolute; height: 100%; min-width: 2px; border-radius: 2px; }
.key i { display: inline-block; width: 12px; height: 12px; margin: 0 4px -1px 0; border-radius: 2px; }
.key span { margin-right: 14px; white-space: nowrap; }
.holder { background: var(--holder); }
.rival { background: var(--rival); }
.asleep { background: repeating-linear-gradient(135deg, var(--soft) 0 2px, transparent 2px 6px); }
.told { background: var(--told); }
.track .told { width: 4px; height: 18px; top: -3px; }
@media (max-width: 720px) {
  thead { display: none; }
  tr { display: block; padding: 8px 0; border-bottom: 1px solid var(--line); }
  th, td { display: block; border: 0; padding: 1px 0; }
  td { display: grid; grid-template-columns: 45% 1fr; gap: 8px; }
  td::before { content: attr(data-label); color: var(--soft); }
}`;
