import type { Config } from 'vega-lite';

export interface Palette {
  ink: string;
  soft: string;
  line: string;
  grid: string;
  series: string[];
}

export const FONT = 'Helvetica, Arial, sans-serif';
export const LABEL_SIZE = 12;

/** The series are Okabe and Ito's colours, which stay apart under the common kinds of colour blindness. */
export const PAPER: Palette = {
  ink: '#1c2026',
  soft: '#565e6a',
  line: '#9aa1ac',
  grid: '#e8eaed',
  series: ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#565e6a', '#9c8f00'],
};

/** A page names its colours in its style sheet, so that charts follow it into the dark and into print. */
export const SCREEN: Palette = {
  ink: 'var(--ink)',
  soft: 'var(--soft)',
  line: 'var(--axis)',
  grid: 'var(--grid)',
  series: PAPER.series.map((_, index) => `var(--series-${index + 1})`),
};

export function themeFor({ ink, soft, line, grid, series }: Palette): Config {
  // With no limit, no label is cut: long ones are wrapped.
  const labels = { labelFontSize: LABEL_SIZE, labelLimit: 0, labelColor: soft, titleFontSize: 12, titleColor: ink };
  return {
    font: FONT,
    background: 'transparent',
    padding: 4,
    // The figure as a whole carries its caption for a screen reader, and the tables hold its numbers.
    aria: false,
    view: { stroke: null, continuousHeight: 240 },
    mark: { color: series[0] },
    text: { color: soft, fontSize: 11 },
    rule: { color: soft },
    style: { interval: { color: series[0] } },
    line: { strokeWidth: 2 },
    point: { filled: true, size: 56, opacity: 1 },
    range: {
      category: series,
      symbol: [
        'circle',
        'square',
        'triangle-up',
        'triangle-down',
        'triangle-right',
        'triangle-left',
        'diamond',
        'cross',
      ],
    },
    axis: {
      ...labels,
      titleFontWeight: 'normal',
      titlePadding: 8,
      labelPadding: 5,
      labelSeparation: 6,
      domainColor: line,
      tickColor: line,
      tickSize: 4,
      gridColor: grid,
    },
    axisY: { domain: false, ticks: false },
    axisYDiscrete: { labelColor: ink, labelPadding: 10 },
    axisXDiscrete: { labelAngle: 0 },
    axisQuantitative: { tickCount: 5 },
    legend: {
      ...labels,
      labelColor: ink,
      titleFontWeight: 'normal',
      orient: 'top',
      offset: 10,
      columnPadding: 16,
      // A legend of sizes has no series' colour, and would be black.
      symbolBaseFillColor: soft,
      symbolOpacity: 1,
      symbolSize: 70,
    },
    header: { ...labels, labelColor: ink, labelFontWeight: 'bold', labelPadding: 6, title: null },
    title: { color: ink, subtitleColor: soft, fontSize: 13, anchor: 'start' },
    facet: { spacing: 22 },
  };
}
