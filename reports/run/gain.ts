import type { Gain } from '../../analyses/leaderboard.js';
import { formatFigure, formatNumber, inWords } from '../format.js';

/** What a simulator adds to its calibration. In `side`, `higher` is the better one, whichever way the metric runs. */
export function gainSentence(
  who: string,
  metric: string,
  gain: Gain,
  { side = gain.outcome, digits = 2 } = {},
): string {
  const constant = `a constant answer, calibrated in the same way, gets ${formatNumber(gain.constant, { digits })} in ${inWords(metric)}`;
  if (gain.interval?.every((end) => end === 0)) return `${who} adds nothing to its calibration: ${constant} too.`;
  const gap = formatFigure({ value: gain.difference, interval: gain.interval, digits, style: 'signed' });
  const finding = {
    higher: `${who} adds to its calibration`,
    lower: `${who} adds nothing to its calibration`,
    tie: `${who} is not shown to add anything to its calibration`,
    untested: `${who} has too few users to tell what it adds to its calibration`,
  }[side];
  return `${finding}: ${constant}, and it differs from that by ${gap}.`;
}
