/** What a reader would find wrong with the open page, as it stands. It runs in the browser, so it uses nothing from outside. */
export function flawsOfPage(isNeverNegative: readonly boolean[]): string[] {
  const flaws: string[] = [];
  const all = <T extends Element = HTMLElement>(selector: string, within: ParentNode = document) => [
    ...within.querySelectorAll<T>(selector),
  ];
  const width = document.documentElement.clientWidth;

  const card = document.querySelector<HTMLElement>('.card');
  for (const part of [all('.headline')[0], ...all('.findings strong').slice(0, 1)])
    if (!part || part.getBoundingClientRect().bottom + scrollY > 640) flaws.push('The card is below the first screen.');
  const raw = /(?<![\w-])--[a-z].*|\b[a-z]+_[a-z_]+|\((?:rates|patterns|people|response|sessions|talk)\)/;
  // biome-ignore lint/performance/useDomNodeTextContent: what is folded away is not on the card.
  flaws.push(...(raw.exec(card?.innerText ?? '') ?? []).map((found) => `The card shows ${found}`));

  if (document.documentElement.scrollWidth > width) flaws.push('The page scrolls sideways.');
  for (const frame of all('.scroll'))
    if (frame.scrollWidth > frame.clientWidth + 1) flaws.push(`A table scrolls sideways: ${frame.ariaLabel}`);

  const lightOf = (colour: string): number => {
    const [red = 0, green = 0, blue = 0] = (colour.match(/[\d.]+/g) ?? []).map((part) => (Number(part) / 255) ** 2.2);
    return 0.05 + 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const paper = lightOf(getComputedStyle(document.body).backgroundColor);
  const contrastOf = (colour: string): number =>
    /^rgb\(/.test(colour) ? Math.max(lightOf(colour) / paper, paper / lightOf(colour)) : 1;

  for (const [place, chart] of all('.chart').entries()) {
    const flaw = (what: string) => flaws.push(`${chart.dataset.file}: ${what}`);
    const svg = chart.querySelector('svg')!;
    const frame = svg.getBoundingClientRect();
    if (all('.role-mark > *', svg).length === 0) flaw('it is empty');
    if (all('.save button', chart.parentElement!).length !== 3) flaw('it cannot be saved');
    if (frame.width < 0.9 * Number(svg.getAttribute('width'))) flaw('it is shrunk to fit');
    for (const symbol of all('.role-legend-symbol path', svg)) {
      const { fill, stroke } = getComputedStyle(symbol);
      if (contrastOf(/^rgb\(/.test(fill) ? fill : stroke) < 2) flaw(`its legend is ${fill}`);
    }
    const texts = all('text', svg).filter((text) => text.getAttribute('opacity') !== '0' && text.textContent);
    const boxes = texts.map((text) => text.getBoundingClientRect());
    for (const [index, text] of texts.entries()) {
      const [label, box] = [text.textContent!, boxes[index]!];
      if (contrastOf(getComputedStyle(text).fill) < 4.5) flaw(`“${label}” is faint`);
      if (label.endsWith('…') || box.left < frame.left - 2 || box.right > frame.right + 2) flaw(`“${label}” is cut`);
      if (isNeverNegative[place] && /^−/.test(label)) flaw(`an axis reaches ${label}`);
      const isOver = (other: DOMRect): boolean =>
        Math.min(box.right, other.right) - Math.max(box.left, other.left) > 2 &&
        Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top) > 4;
      if (boxes.slice(0, index).some(isOver)) flaw(`“${label}” lies over another label`);
    }
  }
  return flaws;
}
