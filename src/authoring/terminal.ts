const CODES = { plain: 0, bold: 1, dim: 2, red: 31, green: 32, yellow: 33, magenta: 35 } as const;

export type Colour = keyof typeof CODES;

/** Gives text a colour, if colours are on, and in any case takes out what could drive a terminal. */
export type Paint = (colour: Colour, text: string) => string;

export function painter(coloured: boolean): Paint {
  return (colour, text) => {
    const safe = text.replace(/[^\P{Cc}\n\t]/gu, '\ufffd');
    return coloured && colour !== 'plain' ? `\u001b[${CODES[colour]}m${safe}\u001b[0m` : safe;
  };
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;
