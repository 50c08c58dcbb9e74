const DAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'];
const MINUTES_PER_DAY = 24 * 60;
const MINUTES_PER_WEEK = 7 * MINUTES_PER_DAY;
const DAY = `(?:${DAYS.join('|')})`;
const DAY_RANGE = `${DAY}(?:-${DAY})?`;
const TIME = '([01]\\d|2[0-3]|24(?=:00)):([0-5]\\d)';
const WINDOW = new RegExp(`^(${DAY_RANGE}(?:,${DAY_RANGE})*) ${TIME}-${TIME}$`);

/** In minutes, counted from Monday's midnight. */
interface Window {
  start: number;
  length: number;
}

/**
 * Reads a schedule such as `Sat,Sun 02:00-06:00; Mon-Fri 22:00-01:00` and returns the test of whether it is open.
 * Times are those on the wall in `timeZone`. A window that passes midnight belongs to the day on which it opens.
 */
export function parseSchedule(text: string, timeZone: string): (time: Date) => boolean {
  const windows = text.split(';').flatMap((each) => parseWindow(each.trim()));
  const wallClock = wallClockOf(timeZone);
  return (time) => {
    const parts = Object.fromEntries(wallClock.formatToParts(time).map(({ type, value }) => [type, value]));
    const minute = DAYS.indexOf(parts.weekday ?? '') * MINUTES_PER_DAY + minutes(parts.hour, parts.minute);
    return windows.some(({ start, length }) => (minute - start + MINUTES_PER_WEEK) % MINUTES_PER_WEEK < length);
  };
}

function parseWindow(text: string): Window[] {
  const [, days, startHour, startMinute, endHour, endMinute] = WINDOW.exec(text) ?? [];
  if (days === undefined) throw new Error(`${JSON.stringify(text)} is not a window like "Mon-Fri 22:00-02:00"`);
  const [start, end] = [minutes(startHour, startMinute), minutes(endHour, endMinute)];
  if (start === end) throw new Error(`${JSON.stringify(text)} is empty; a whole day is 00:00-24:00`);
  const length = end > start ? end - start : end + MINUTES_PER_DAY - start;
  return days
    .split(',')
    .flatMap((range) => daysIn(range).map((day) => ({ start: day * MINUTES_PER_DAY + start, length })));
}

function daysIn(range: string): number[] {
  const [first = 0, last = first] = range.split('-').map((day) => DAYS.indexOf(day));
  return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, offset) => (first + offset) % 7);
}

function minutes(hour: string | undefined, minute: string | undefined): number {
  return Number(hour) * 60 + Number(minute);
}

function wallClockOf(timeZone: string): Intl.DateTimeFormat {
  try {
    const fields = { weekday: 'short', hour: 'numeric', minute: 'numeric', hourCycle: 'h23' } as const;
    return new Intl.DateTimeFormat('en-US', { timeZone, ...fields });
  } catch {
    throw new Error(`${JSON.stringify(timeZone)} is not a time zone like "Europe/Berlin"`);
  }
}
