import { join } from 'node:path';
import { expect, test } from 'vitest';
import { omniJson, scratch } from '../support/omni.js';
import { hour, video, writeTraces } from '../support/traces.js';

const { OMNI_TEST_NER: model, OMNI_TEST_TRANSFORMERS: transformers } = process.env;

test.skipIf(!model || !transformers)('a real local model finds names, far into a long text too', async () => {
  const filler = 'The parcel came late and the box was wet. '.repeat(12);
  const captions = [
    'My name is Sarah Okonkwo and I live in London.',
    `${filler}Please tell Mr. Kowalczyk about it.`,
    'Nike shoes on sale',
  ];
  const out = join(scratch(), 'out');
  const data = writeTraces({
    ann: { user_profile: '', action_history: captions.map((caption, i) => video(hour(i), caption)) },
  });
  const account = await omniJson(['curate', data, '--out', out, '--ner', model!], {
    env: { NODE_PATH: join(transformers!, 'node_modules') },
  });
  expect(await omniJson(['sql', out, `SELECT context ->> 'caption' AS text FROM events ORDER BY time`])).toEqual(
    ['My name is <NAME> and I live in London.', `${filler}Please tell Mr. <NAME> about it.`, 'Nike shoes on sale'].map(
      (text) => ({ text }),
    ),
  );
  expect(account.details).toMatchObject({ replaced: { name: 2 }, names: model });
});
