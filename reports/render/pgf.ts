// LaTeX cannot include SVG. In PGF the document sets a figure's text itself, so its fonts are the paper's own and are
// embedded, in any script that the paper can set. Vega draws on this as it would on a canvas.

import { plain } from './latex-text.js';

/** Points for each pixel: a figure of 600 is as wide as the text of a one-column paper. */
const SCALE = 0.66;

interface State {
  x: number;
  y: number;
  angle: number;
  fillStyle: string;
  strokeStyle: string;
  globalAlpha: number;
  lineWidth: number;
  dashes: readonly number[];
  font: string;
  textAlign: string;
}

const length = (pixels: number): string => `${(pixels * SCALE).toFixed(2)}bp`;

/** The theme's colours are all in hex. Any other is the colour of text. */
function hexOf(style: string): string {
  const digits = /^#([\da-f]{3}|[\da-f]{6})$/i.exec(style)?.[1] ?? (style === 'white' ? 'fff' : '000');
  return (digits.length === 3 ? digits.replace(/./g, '$&$&') : digits).toUpperCase();
}

export class PgfCanvas implements State {
  x = 0;
  y = 0;
  angle = 0;
  fillStyle = '#000';
  strokeStyle = '#000';
  globalAlpha = 1;
  lineWidth = 1;
  dashes: readonly number[] = [];
  font = '';
  textAlign = 'left';
  readonly #saved: State[] = [];
  readonly #lines: string[] = [];
  #path: string[] = [];

  picture(width: number, height: number): string {
    const box = `\\pgfpathrectanglecorners{\\pgfpointorigin}{\\pgfqpoint{${length(width)}}{${length(-height)}}}`;
    const lines = ['\\begin{pgfpicture}', `${box}\\pgfusepath{use as bounding box}`, ...this.#lines];
    return `${lines.join('%\n')}%\n\\end{pgfpicture}`;
  }

  #placed(x: number, y: number): [number, number] {
    const [cos, sin] = [Math.cos(this.angle), Math.sin(this.angle)];
    return [this.x + x * cos - y * sin, this.y + x * sin + y * cos];
  }

  #point(x: number, y: number): string {
    const [across, down] = this.#placed(x, y);
    return `{\\pgfqpoint{${length(across)}}{${length(-down)}}}`;
  }

  #draw(style: string, commands: readonly string[]): void {
    const alpha = this.globalAlpha;
    if (style === 'transparent' || alpha === 0) return;
    const faded = alpha < 1 ? `\\pgfsetfillopacity{${alpha.toFixed(2)}}\\pgfsetstrokeopacity{${alpha.toFixed(2)}}` : '';
    const ink = `\\definecolor{omni}{HTML}{${hexOf(style)}}\\pgfsetcolor{omni}${faded}`;
    this.#lines.push(`\\begin{pgfscope}${ink}`, ...commands, '\\end{pgfscope}');
  }

  save(): void {
    this.#saved.push({ ...this });
  }
  restore(): void {
    Object.assign(this, this.#saved.pop());
  }
  translate(x: number, y: number): void {
    [this.x, this.y] = this.#placed(x, y);
  }
  rotate(angle: number): void {
    this.angle += angle;
  }
  setLineDash(dashes: readonly number[]): void {
    this.dashes = dashes;
  }
  /** The scale is 1, the page is the background, and no chart clips its marks. */
  scale(): void {}
  fillRect(): void {}
  clip(): void {}

  beginPath(): void {
    this.#path = [];
  }
  moveTo(x: number, y: number): void {
    this.#path.push(`\\pgfpathmoveto${this.#point(x, y)}`);
  }
  lineTo(x: number, y: number): void {
    this.#path.push(`\\pgfpathlineto${this.#point(x, y)}`);
  }
  bezierCurveTo(x1: number, y1: number, x2: number, y2: number, x: number, y: number): void {
    this.#path.push(`\\pgfpathcurveto${this.#point(x1, y1)}${this.#point(x2, y2)}${this.#point(x, y)}`);
  }
  /** The only arcs are round points. */
  arc(x: number, y: number, radius: number): void {
    this.#path.push(`\\pgfpathcircle${this.#point(x, y)}{${length(radius)}}`);
  }
  rect(x: number, y: number, width: number, height: number): void {
    this.#path.push(`\\pgfpathrectanglecorners${this.#point(x, y)}${this.#point(x + width, y + height)}`);
  }
  closePath(): void {
    this.#path.push('\\pgfpathclose');
  }

  fill(): void {
    this.#draw(this.fillStyle, [...this.#path, '\\pgfusepath{fill}']);
  }
  stroke(): void {
    const dashes = this.dashes.map((dash) => `{${length(dash)}}`).join('');
    const pen = `\\pgfsetlinewidth{${length(this.lineWidth)}}\\pgfsetroundjoin\\pgfsetdash{${dashes}}{0bp}`;
    this.#draw(this.strokeStyle, [pen, ...this.#path, '\\pgfusepath{stroke}']);
  }
  fillText(text: string, x: number, y: number): void {
    const size = Math.round(Number(/([\d.]+)px/.exec(this.font)?.[1] ?? 12) * SCALE);
    const font = `\\sffamily\\fontsize{${size}}{${size}}\\selectfont${this.font.includes('bold') ? '\\bfseries' : ''}`;
    const anchor = this.textAlign === 'center' ? '' : `${this.textAlign},`;
    const turn = this.angle ? `,rotate=${((-180 * this.angle) / Math.PI).toFixed(1)}` : '';
    this.#draw(this.fillStyle, [
      `\\pgftext[${anchor}base,at=${this.#point(x, y)}${turn}]{\\color{omni}${font}{}${plain(text)}}`,
    ]);
  }
}
