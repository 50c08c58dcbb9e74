import { type Bytes, toBytes } from '../go/utf8.js';
import { checkBytes } from '../limits.js';
import { type FunctionTable, fixed } from '../runtime/signature.js';

const ELLIPSIS = '...';

/** Shortens to `width` bytes while keeping the byte at `offset` in view. */
function abbreviate(text: Bytes, offset: number, width: number): Bytes {
  if (width < 4 || text.length <= width) return text;
  const room = width - ELLIPSIS.length;
  const start = Math.min(offset, text.length - room);
  if (start <= 4) return text.slice(0, room) + ELLIPSIS;
  return ELLIPSIS + abbreviate(text.slice(start), 0, room);
}

function wrap(text: Bytes, columns: number, lineEnd: Bytes, breaksWords: boolean): Bytes {
  const width = Math.max(columns, 1);
  const lines: Bytes[] = [];
  let start = 0;
  while (text.length - start > width) {
    const space = text[start] === ' ' ? 0 : text.slice(start, start + width + 1).lastIndexOf(' ');
    let end = start + space;
    if (space === -1) end = breaksWords ? start + width : text.indexOf(' ', start + width);
    if (end === -1) break;
    if (end > start) lines.push(text.slice(start, end));
    start = text[end] === ' ' ? end + 1 : end;
  }
  checkBytes(lines.length * lineEnd.length);
  return [...lines, text.slice(start)].join(lineEnd);
}

export const PROSE_FUNCTIONS: FunctionTable = {
  abbrev: fixed(['int', 'string'], (width, text) => abbreviate(text, 0, width)),
  abbrevboth: fixed(['int', 'int', 'string'], (offset, width, text) =>
    offset > 0 && width < 7 ? text : abbreviate(text, offset, width),
  ),
  // sprig takes the first byte of each word for a character.
  initials: fixed(['string'], (text) => toBytes(text.replace(/\p{White_Space}+|(.)\P{White_Space}*/gsu, '$1'))),
  wrap: fixed(['int', 'string'], (width, text) => wrap(text, width, '\n', false)),
  wrapWith: fixed(['int', 'string', 'string'], (width, lineEnd, text) => wrap(text, width, lineEnd || '\n', true)),
};
