/** Every world stands at the same Monday morning. Times are UTC, to the minute, such as `2026-03-09T09:00`. */
export const NOW = '2026-03-09T09:00';

const MINUTE = 60_000;
const millisOf = (time: string): number => Date.parse(`${time}Z`);

export function timeAt(millis: number): string {
  return new Date(millis).toISOString().slice(0, 16);
}

export function later(time: string, minutes: number): string {
  return timeAt(millisOf(time) + minutes * MINUTE);
}

export function minutesBetween(start: string, end: string): number {
  return (millisOf(end) - millisOf(start)) / MINUTE;
}

/** A time of day, a number of days from today. */
export function onDay(days: number, hour: number): string {
  return later(`${dateOf(NOW)}T00:00`, (days * 24 + hour) * 60);
}

export function dateOf(time: string): string {
  return time.slice(0, 10);
}

const DAY_NAMES = new Intl.DateTimeFormat('en-US', { weekday: 'long', day: 'numeric', month: 'long', timeZone: 'UTC' });

/** Such as `Tuesday 10 March`. */
export function spokenDay(time: string): string {
  const parts = DAY_NAMES.formatToParts(millisOf(time));
  return ['weekday', 'day', 'month'].map((type) => parts.find((part) => part.type === type)?.value).join(' ');
}

export function spokenTime(time: string): string {
  return `${spokenDay(time)} at ${time.slice(11)}`;
}

/** Weekdays from tomorrow to the end of next week, as days from today. */
export const COMING_WORKDAYS = [1, 2, 3, 4, 7, 8, 9, 10, 11];
