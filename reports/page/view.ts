import type * as Vega from 'vega';
import type * as VegaLite from 'vega-lite';
import { FONT, LABEL_SIZE, PAPER, type Palette, themeFor } from './theme.js';
import { wrapLabel } from './wrap.js';

export interface Engines {
  vega: typeof Vega;
  vegaLite: typeof VegaLite;
}

/** Scaled to the text of a one-column paper, 5.5 inches, labels come to about 8 points. */
const FIGURE_WIDTH = 600;
const NARROWEST_PANEL = 150;
const AXIS_ROOM = 50;
const WIDEST_LABEL = 240;
const LINE_HEIGHT = LABEL_SIZE + 2;

type SpecPart = Record<string, unknown>;
type Measure = (text: string) => number;

function measureWith({ vega }: Engines): Measure {
  const { textMetrics } = vega as unknown as { textMetrics: { width(item: object, text: string): number } };
  return (text) => textMetrics.width({ font: FONT, fontSize: LABEL_SIZE }, text);
}

function rowsOf(spec: VegaLite.TopLevelSpec): SpecPart[] {
  return spec.data && 'values' in spec.data && Array.isArray(spec.data.values) ? (spec.data.values as SpecPart[]) : [];
}

const textsIn = (spec: VegaLite.TopLevelSpec, field: string): string[] => [
  ...new Set(rowsOf(spec).flatMap((row) => (typeof row[field] === 'string' ? row[field] : []))),
];

/** Wraps the labels of rows, legends and panels, and makes rows tall enough for their lines. */
function withWrappedLabels(
  spec: VegaLite.TopLevelSpec,
  rooms: { row: number; legend: number; panel: number },
  measure: Measure,
): VegaLite.TopLevelSpec {
  const labels = textsIn(spec, 'label');
  const lines = labels.reduce((most, label) => Math.max(most, wrapLabel(label, rooms.row, measure).length), 1);
  const wrapped = (room: number): string => `wrapLabel(datum.label, ${room})`;
  let hasRows = false;
  return JSON.parse(JSON.stringify(spec), (key, part) => {
    if (part?.type === 'nominal' && key === 'y') {
      hasRows = part.field === 'label';
      const labelOffset = { expr: `(1 - length(${wrapped(rooms.row)})) * ${LINE_HEIGHT / 2}` };
      return { ...part, axis: { ...part.axis, labelExpr: wrapped(rooms.row), labelOffset } };
    }
    if (part?.type === 'nominal' && key === 'facet')
      return { ...part, header: { ...part.header, labelExpr: `wrapLabel(datum.value, ${rooms.panel})` } };
    if (part?.type === 'nominal' && part.legend !== null && ['color', 'shape'].includes(key))
      return { ...part, legend: { ...part.legend, labelExpr: wrapped(rooms.legend) } };
    // A view is revived after its encodings.
    if (hasRows && typeof part?.height === 'number')
      return { ...part, height: Math.max(part.height, labels.length * (lines * LINE_HEIGHT + 10)) };
    return part;
  });
}

/** Draws a chart to a width, in a page or with none: panels wrap and stretch, and anything else keeps its own size. */
export async function drawView(
  engines: Engines,
  given: VegaLite.TopLevelSpec,
  { width: room, palette, container }: { width: number; palette: Palette; container?: HTMLElement },
): Promise<Vega.View> {
  const { vega, vegaLite } = engines;
  const width = Math.min(room, 'width' in given && typeof given.width === 'number' ? given.width : room);
  const measure = measureWith(engines);
  vega.expressionFunction('wrapLabel', (label: unknown, room: number) => wrapLabel(String(label ?? ''), room, measure));
  const widest = (field: string): number =>
    textsIn(given, field).reduce((most, text) => Math.max(most, measure(text)), 0);
  const row = Math.min(WIDEST_LABEL, Math.round(width * 0.42));
  const hasRowLabels = JSON.stringify({ ...given, data: null }).includes('"y":{"field":"label"');
  // A legend and the panels start to the right of the axis.
  const plot = width - Math.max(AXIS_ROOM, hasRowLabels ? Math.min(row, widest('label')) + 16 : 0);
  const most = 'columns' in given ? (given.columns ?? 1) : 1;
  const columns = Math.max(1, Math.min(most, Math.floor(plot / NARROWEST_PANEL)));
  const panel = Math.floor(plot / columns) - 22;
  const spec = withWrappedLabels(given, { row, legend: plot - 40, panel: Math.round(panel * 0.9) }, measure);
  const config = themeFor(palette);
  config.legend = { ...config.legend, columns: Math.max(1, Math.floor(plot / (Math.max(36, widest('series')) + 36))) };
  const draw = (sized: object): Promise<Vega.View> => {
    const compiled = vegaLite.compile({ ...spec, ...sized } as VegaLite.TopLevelSpec, { config }).spec;
    return new vega.View(vega.parse(compiled), { renderer: container ? 'svg' : 'none', container }).runAsync();
  };
  if (('mark' in spec || 'layer' in spec) && !['row', 'column', 'facet'].some((key) => key in (spec.encoding ?? {}))) {
    return draw({ width, autosize: { type: 'fit-x', contains: 'padding' } });
  }
  if (!('facet' in spec && 'field' in spec.facet && 'columns' in spec)) return draw({});

  const view = await draw({ columns, spec: { ...spec.spec, width: panel } });
  // Vega fits no panels to a width, and their labels' size is known only once they are drawn.
  const drawn = (view.scenegraph() as unknown as { root: { bounds: Vega.Bounds } }).root.bounds.width() + 8;
  view.signal('child_width', Math.max(80, panel + Math.floor((width - drawn) / columns)));
  return (await view.runAsync()).resize().runAsync();
}

/** A figure for a paper: dark on white, and with no title, since the paper has its own caption. */
export function drawFigure(engines: Engines, spec: VegaLite.TopLevelSpec, remark?: string): Promise<Vega.View> {
  const title = remark && { text: remark, orient: 'bottom', anchor: 'end', fontSize: 10, fontWeight: 'normal' };
  // XML cannot hold control characters, which labels from users' data may.
  const clean = JSON.parse(JSON.stringify({ ...spec, background: 'white', ...(title && { title }) }), (_, part) =>
    typeof part === 'string' ? part.replace(/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\ufffe\uffff]+/gu, ' ') : part,
  );
  return drawView(engines, clean, { width: FIGURE_WIDTH, palette: PAPER });
}
