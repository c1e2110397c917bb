export type Child = Node | string | false | undefined;

/** Strings become text nodes, so nothing that a user wrote is ever read as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = '',
  ...children: readonly Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children) if (child) made.append(child);
  return made;
}

export function link(href: string, text: string): HTMLAnchorElement {
  return Object.assign(element('a', '', text), { href });
}

/** Its body is made when it is first opened. */
export function fold(
  className: string,
  summary: readonly Child[],
  body: () => Node,
  isOpen = false,
): HTMLDetailsElement {
  const made = element('details', className, element('summary', '', ...summary));
  made.open = isOpen;
  if (isOpen) made.append(body());
  else made.addEventListener('toggle', () => made.append(body()), { once: true });
  return made;
}

/** Stands in for what is on its way, and says so if that fails. */
export function awaited(coming: Promise<readonly Child[]>): HTMLElement {
  const holder = element('div', '', element('p', 'status', 'Loading…'));
  coming.then(
    (children) => holder.replaceChildren(...children.filter((child): child is Node | string => Boolean(child))),
    (error: Error) => holder.replaceChildren(element('p', 'problem', error.message)),
  );
  return holder;
}
