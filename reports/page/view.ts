import type * as Vega from 'vega';
import type * as VegaLite from 'vega-lite';
import { type Palette, themeFor } from './theme.js';

export interface Engines {
  vega: typeof Vega;
  vegaLite: typeof VegaLite;
}

const NARROWEST_PANEL = 150;
const AXIS_ROOM = 50;

function legendColumns(spec: VegaLite.TopLevelSpec, width: number): number {
  const rows = spec.data && 'values' in spec.data && Array.isArray(spec.data.values) ? spec.data.values : [];
  const longest = (rows as { series?: string }[]).reduce((most, row) => Math.max(most, row.series?.length ?? 0), 6);
  return Math.max(1, Math.floor((width * 0.7) / (longest * 6 + 36)));
}

/** Draws a chart to a width, in a page or with none: panels wrap and stretch, and anything else keeps its own size. */
export async function drawView(
  { vega, vegaLite }: Engines,
  spec: VegaLite.TopLevelSpec,
  { width, palette, container }: { width: number; palette: Palette; container?: HTMLElement },
): Promise<Vega.View> {
  const config = themeFor(palette, width);
  config.legend = { ...config.legend, columns: legendColumns(spec, width) };
  const draw = (sized: object): Promise<Vega.View> => {
    const compiled = vegaLite.compile({ ...spec, ...sized } as VegaLite.TopLevelSpec, { config }).spec;
    return new vega.View(vega.parse(compiled), { renderer: container ? 'svg' : 'none', container }).runAsync();
  };
  if (('mark' in spec || 'layer' in spec) && !['row', 'column', 'facet'].some((key) => key in (spec.encoding ?? {}))) {
    const most = typeof spec.width === 'number' ? spec.width : width;
    return draw({ width: Math.min(width, most), autosize: { type: 'fit-x', contains: 'padding' } });
  }
  if (!('facet' in spec && 'field' in spec.facet && 'columns' in spec)) return draw({});

  const columns = Math.max(1, Math.min(spec.columns ?? 1, Math.floor((width - AXIS_ROOM) / NARROWEST_PANEL)));
  const panel = Math.floor((width - AXIS_ROOM) / columns) - 22;
  const view = await draw({ columns, spec: { ...spec.spec, width: panel } });
  // Vega fits no panels to a width, and their labels' size is known only once they are drawn.
  const drawn = (view.scenegraph() as unknown as { root: { bounds: Vega.Bounds } }).root.bounds.width() + 8;
  view.signal('child_width', Math.max(80, panel + Math.floor((width - drawn) / columns)));
  return (await view.runAsync()).resize().runAsync();
}
