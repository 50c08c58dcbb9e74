// A report as a bar chart. Every bar is named and carries its value, so nothing depends on colour.
import { figuresOf, formatValue } from './figures.mjs';

const MARGIN = 24;
const PANEL_WIDTH = 420;
const NAME_WIDTH = 130;
const LONGEST_BAR = 190;
const LINE = 20;
const HEADER = 84;
const STYLE = `
    text { font: 12px system-ui, sans-serif; fill: #1f2328 }
    .heading { font-size: 17px; font-weight: 600 }
    .figure { font-size: 13px; font-weight: 600 }
    .page { fill: #fff } .judged { fill: #0969da } .other { fill: #818b98 }
    @media (prefers-color-scheme: dark) { text { fill: #f0f6fc } .page { fill: #0d1117 } .judged { fill: #4493f8 } }`;

const escaped = (text) => text.replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
const label = (x, y, text, style) =>
  `<text x="${x}" y="${y}"${style ? ` class="${style}"` : ''}>${escaped(text)}</text>`;

function panel({ title, unit, values }, names, x, y) {
  const bars = values.flatMap((value, at) => {
    const width = Math.max(1, Math.round((LONGEST_BAR * value) / (Math.max(...values) || 1)));
    const [left, baseline] = [x + NAME_WIDTH, y + (at + 1) * LINE];
    return [
      label(x, baseline, names[at].length > 20 ? `${names[at].slice(0, 19)}…` : names[at]),
      `<rect x="${left}" y="${baseline - 11}" width="${width}" height="14" class="${at === 0 ? 'judged' : 'other'}"/>`,
      label(left + width + 6, baseline, formatValue(value, unit)),
    ];
  });
  return [label(x, y, title, 'figure'), ...bars];
}

export function chartOf(report) {
  const names = report.controllers.map(({ name }) => name);
  const figures = figuresOf(report);
  const panelHeight = (names.length + 1) * LINE + 14;
  const [width, height] = [2 * (PANEL_WIDTH + MARGIN), HEADER + Math.ceil(figures.length / 2) * panelHeight];
  const heading = `What a fleet of ${report.sizes[0]} clusters costs`;
  const description = figures.map(
    ({ title, unit, values }) =>
      `${title}: ${values.map((value, at) => `${names[at]} ${formatValue(value, unit)}`).join(', ')}.`,
  );
  const elements = [
    `<title id="title">${escaped(heading)}</title>`,
    `<desc id="figures">${escaped(description.join(' '))}</desc>`,
    `<style>${STYLE}\n  </style>`,
    '<rect width="100%" height="100%" class="page"/>',
    label(MARGIN, 30, heading, 'heading'),
    label(MARGIN, 50, `Shorter is better. Each figure has its own scale, from zero. ${report.machine}.`),
    ...figures.flatMap((figure, at) =>
      panel(figure, names, MARGIN + (at % 2) * PANEL_WIDTH, HEADER + Math.floor(at / 2) * panelHeight),
    ),
  ];
  const size = `width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"`;
  const roles = 'role="img" aria-labelledby="title" aria-describedby="figures"';
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} ${roles}>\n  ${elements.join('\n  ')}\n</svg>\n`;
}
