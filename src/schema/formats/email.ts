import { parseAddress } from './ip.js';

const ATOM = "[-\\w!#$%&'*+/=?^`{|}~\\u0080-\\uffff]+";
const DOTTED = `${ATOM}(\\.${ATOM})*`;
const QUOTED = '"([^"\\\\\\n\\r]|\\\\.)+"';
const ADDRESS = `(${DOTTED}|${QUOTED})@[ \\t]*(${DOTTED}|\\[[\\da-fA-F.:]+\\])`;
const COMMENT = '[ \\t]*\\([^()]*\\)';
const DISPLAY_NAME = `([^"(),:;<>@[\\]\\\\]|${QUOTED}|\\([^()]*\\))*`;
const MAILBOX = new RegExp(`^([ \\t]*${ADDRESS}|${DISPLAY_NAME}<[ \\t]*${ADDRESS}>)(${COMMENT})*[ \\t]*$`);
/** The longest line that RFC 5322 allows; it also bounds the backtracking in MAILBOX. */
const MAX_MAILBOX_LENGTH = 998;

/** One RFC 5322 address, with or without a display name, or a group of one. */
export function isEmail(text: string): boolean {
  if (text.length > MAX_MAILBOX_LENGTH) return false;
  const mailbox = /^[^:@<"]+:(.*);[ \t]*$/.exec(text)?.[1] ?? text;
  const literal = /@\[(.*)\]/.exec(mailbox)?.[1];
  return MAILBOX.test(mailbox) && (literal === undefined || parseAddress(literal) !== undefined);
}
