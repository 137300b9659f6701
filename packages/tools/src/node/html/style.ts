// The report's style sheet.
export const style = `
  body { margin: 0; background: #fff; color: #1c2128; font: 14px/1.5 system-ui, sans-serif; }
  main { max-width: 1080px; margin: 0 auto; padding: 0 24px 48px; }
  nav { position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; gap: 0 20px; padding: 10px 0; background: #fff; }
  nav a { color: #3455b0; text-decoration: none; text-transform: capitalize; }
  section { scroll-margin-top: 44px; }
  button { margin: 6px 0; padding: 2px 10px; border: 1px solid #d0d7de; border-radius: 6px; background: #f3f5f7; font: inherit; cursor: pointer; }
  h1 { font-size: 24px; margin: 8px 0 16px; overflow-wrap: anywhere; }
  h2 { font-size: 18px; margin: 32px 0 8px; padding-bottom: 4px; border-bottom: 1px solid #d0d7de; }
  h3 { font-size: 14px; margin: 16px 0 4px; }
  p { margin: 4px 0; color: #57606a; overflow-wrap: anywhere; }
  figure { margin: 0; }
  dl { display: flex; flex-wrap: wrap; gap: 12px; margin: 0 0 12px; }
  dl div { flex: 1; min-width: 120px; padding: 8px 14px; border-radius: 6px; background: #f3f5f7; }
  dt { color: #57606a; font-size: 12px; }
  dd { margin: 0; font-size: 20px; font-weight: 600; }
  ul { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 420px), 1fr)); gap: 12px 24px; margin: 12px 0; padding: 0; list-style: none; }
  li { padding: 4px 12px; border-left: 3px solid #d4a72c; overflow-wrap: anywhere; }
  li.at-ceiling { border-color: #2da44e; }
  li span { margin-left: 8px; padding: 1px 8px; border-radius: 10px; background: #f3f5f7; font-size: 12px; }
  li small { margin-left: 8px; color: #57606a; }
  .table { overflow-x: auto; }
  table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
  th, td { padding: 3px 8px; text-align: right; white-space: pre; border-bottom: 1px solid #eaeef2; }
  th:nth-child(-n + 2), td:nth-child(-n + 2) { text-align: left; }
  td:first-child { white-space: pre-wrap; overflow-wrap: anywhere; }
  td:last-child { width: 120px; }
  td i { display: block; height: 10px; border-radius: 2px; }
  tbody tr:hover { background: #f3f5f7; }
  svg { user-select: none; }
`;
