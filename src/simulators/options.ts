import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { parseWith } from '../base/read.js';
import type { Tools } from './types.js';

/** A built-in memory's or baseline's options, checked. `owner` is such as `--memory rag`. */
export function optionsOf<Shape extends z.ZodRawShape>(
  { options }: Tools,
  owner: string,
  shape: Shape,
): z.infer<z.ZodObject<Shape>> {
  const unknown = Object.keys(options).find((key) => !Object.hasOwn(shape, key));
  if (unknown === undefined) return parseWith(z.object(shape), options, `The options of ${owner}`);
  const known = Object.keys(shape).join(', ');
  const name = unknown === 'step' ? '"step" (--window-step)' : `"${unknown}"`;
  throw new InputError(`${owner} has no option ${name}. ${known ? `Its options are: ${known}.` : 'Leave it out.'}`);
}
