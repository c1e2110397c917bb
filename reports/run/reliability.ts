import { joined, type List } from '../../src/base/lists.js';
import type { Graded, Row } from '../../src/scoring/grade.js';
import { withInterval } from '../../src/scoring/measure.js';
import { reliabilityBins, rowMean } from '../../src/scoring/metrics.js';
import type { Selection } from '../../src/tasks/selection.js';
import { isRate } from '../../src/trace/taxonomy.js';
import { type LineChart, lineChart } from '../charts.js';
import type { Block, Section } from '../report.js';

/** A bin with fewer answers is mostly noise. */
const FEWEST_ANSWERS = 10;
const MOST_PANELS = 9;

const SKEWED = ' The official protocol picks targets partly by their outcome, which bends the curve; strict does not.';

const AXES = {
  x: { title: 'Stated probability', domain: [0, 1] },
  y: { title: 'Real rate', domain: [0, 1] },
  diagonal: true,
} as const;

function stated({ kind, rows }: Graded): List<Row> {
  return isRate({ kind }) ? rows.filter(({ probability }) => probability !== undefined) : [];
}

function curve(rows: List<Row>, series: string | undefined, panel?: string): LineChart['points'] {
  return reliabilityBins(rows)
    .filter(({ count }) => count >= FEWEST_ANSWERS)
    .map(({ probability, rate, count, rows: inBin }) => {
      const { interval } = withInterval(rowMean(inBin, ({ truth }) => truth, 1));
      return { x: probability, y: rate, interval, label: `${count} answers`, series, panel };
    });
}

/** Stated probabilities against real rates: all questions pooled, then one by one. `sets` are by their series. */
export function reliabilitySection(
  sets: ReadonlyMap<string, readonly Graded[]>,
  protocol: Selection['protocol'],
  { byQuestion = true } = {},
): Section {
  const named = [...sets].map(([name, columns]) => ({
    series: sets.size > 1 || !byQuestion ? name : undefined,
    columns,
  }));
  const pooled = named.flatMap(({ series, columns }) => curve(joined(columns.map(stated)), series));
  const title = 'Reliability';
  if (pooled.length === 0) {
    const text = 'There is no reliability curve: too few answers came with a probability.';
    return { title, blocks: [{ kind: 'text', text, detail: true }] };
  }
  const yeses = (question: Graded): number => stated(question).filter(({ truth }) => truth === 1).length;
  const keys = (byQuestion ? (named.at(-1)?.columns ?? []) : [])
    .filter((question) => yeses(question) >= FEWEST_ANSWERS)
    .sort((a, b) => yeses(b) - yeses(a))
    .slice(0, MOST_PANELS)
    .map(({ key }) => key);
  const panels = keys.flatMap((key) =>
    named.flatMap(({ series, columns }) =>
      curve(joined(columns.filter((each) => each.key === key).map(stated)), series, key),
    ),
  );
  const blocks: Block[] = [
    lineChart({
      id: 'reliability',
      title: 'Do the probabilities mean what they say?',
      caption: `All yes-or-no answers that have a probability, in ten bins, with 95% intervals over users. Below the dashed line, the simulator expects a yes more often than people give one. Bins of fewer than ${FEWEST_ANSWERS} answers are left out.${protocol === 'official' ? SKEWED : ''}`,
      ...AXES,
      points: pooled,
    }),
  ];
  if (keys.length > 1 && panels.length > 0) {
    const caption = 'The same curve for the questions that people most often answered with a yes.';
    const chart = lineChart({
      id: 'reliability-by-question',
      title: 'Reliability by question',
      caption,
      ...AXES,
      points: panels,
    });
    blocks.push({ kind: 'folded', summary: 'Each question', blocks: [chart] });
  }
  return { title, blocks };
}
