/** No table scrolls sideways, since its conclusion is often its last column. It is set tighter, or else row under row. */
function fitTable(frame: HTMLElement): void {
  const table = frame.querySelector('table');
  if (!table) return;
  const overflows = (): boolean => frame.scrollWidth > frame.clientWidth + 1;
  table.classList.remove('tight', 'stacked');
  if (overflows()) table.classList.add('tight');
  if (!overflows()) return;
  const heads = [...(table.tHead?.rows[0]?.cells ?? [])].map((head) => head.textContent ?? '');
  for (const cell of table.querySelectorAll<HTMLTableCellElement>('tbody td'))
    cell.dataset.head = heads[cell.cellIndex] ?? '';
  table.classList.replace('tight', 'stacked');
}

const fittedWidths = new WeakMap<Element, number>();
const tableWatcher = new ResizeObserver((changes) => {
  for (const { target, contentRect } of changes) {
    if (fittedWidths.get(target) === contentRect.width) continue;
    fittedWidths.set(target, contentRect.width);
    // Fitting changes the frame's height, which an observer must not do while it is being told of sizes.
    requestAnimationFrame(() => fitTable(target as HTMLElement));
  }
});
for (const frame of document.querySelectorAll<HTMLElement>('.scroll')) tableWatcher.observe(frame);
