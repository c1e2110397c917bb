import { oneLine } from '../../src/base/strings.js';

const SPELLED: Readonly<Record<string, string>> = {
  '\\': '\\textbackslash{}',
  '~': '\\textasciitilde{}',
  '^': '\\textasciicircum{}',
  '<': '\\textless{}',
  '>': '\\textgreater{}',
  '|': '\\textbar{}',
  // At the start of a row, these would be read as arguments of the line break before it.
  '[': '{[}',
  ']': '{]}',
  '*': '{*}',
  // Beside Chinese, these would be set as wide as a character.
  '‘': '`',
  '’': "'",
  '“': '``',
  '”': "''",
  '–': '--',
  '—': '---',
  '…': '\\ldots{}',
  '≥': '$\\geq$',
  '≤': '$\\leq$',
  '≈': '$\\approx$',
  '−': '$-$',
  '→': '$\\rightarrow$',
  '∞': '$\\infty$',
  '†': '$^\\dagger$',
  κ: '$\\kappa$',
  ρ: '$\\rho$',
  τ: '$\\tau$',
  Δ: '$\\Delta$',
};

/** Text that LaTeX sets as it is. */
export function plain(text: string): string {
  return oneLine(text)
    .replace(/[&%$#_{}\\~^<>|[\]*‘’“”–—…≥≤≈−→∞†κρτΔ]|-(?=-)/g, (sign) =>
      sign === '-' ? '-{}' : (SPELLED[sign] ?? `\\${sign}`),
    )
    .replace(/"([^"]*)"/g, "``$1''");
}

/** This line also tells that the file is ours, and may be replaced. */
export function needs(packages: string): string {
  return `% Needs \\usepackage{${packages}}.`;
}

/** Opens a box, for a `}` to close, that shrinks to the line if it is wider. */
export const FIT = '\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%';
