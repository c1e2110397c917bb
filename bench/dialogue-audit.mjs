// How far to trust the dialogue audit, and what it costs. After `npm run build`:
//   node bench/dialogue-audit.mjs halves FILE [SPLITS] [PEOPLE]  random halves of real people, who should get no fault
//   node bench/dialogue-audit.mjs planted [WORLDS] [PEOPLE] [NAME]  made-up people against simulators with one fault each
//   node bench/dialogue-audit.mjs speed [DIALOGUES] [en|zh|csv]  the whole command on made-up dialogues
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { drawn, seeded } from '../dist/src/base/random.js';
import { readDialogues } from '../dist/src/dialogue/read.js';
import { spokenOf } from '../dist/src/dialogue/spoken.js';
import { studyOf } from '../dist/src/dialogue/study.js';
import { verdictOfStudy } from '../dist/src/dialogue/talk.js';
import { dialoguesOf, SIMULATORS } from './dialogue-worlds.mjs';
import { measure, rounded } from './measure.mjs';

function audited(real, simulated) {
  const study = studyOf(real, simulated);
  const { finding, faults } = verdictOfStudy(study).checks.talk;
  return { finding, forms: faults.map(({ form }) => form), auc: study.discrimination?.auc.value };
}

function summaryOf(results) {
  const count = (wanted) => results.filter(({ finding }) => finding === wanted).length;
  const aucs = results.map(({ auc }) => auc).sort();
  const mean = aucs.reduce((sum, auc) => sum + auc, 0) / aucs.length;
  return {
    of: results.length,
    fault: count('fault'),
    close: count('close'),
    auc: rounded(mean),
    highestAuc: rounded(aucs.at(-1)),
  };
}

async function halves(file, splits = 100, most = Infinity) {
  const all = [];
  await readDialogues(file, {}, {}, (dialogue) => all.push(spokenOf(dialogue)));
  const whose = ({ person, task, id }) => person ?? task ?? id;
  const results = Array.from({ length: Number(splits) }, (_, split) => {
    const people = drawn([...new Set(all.map(whose))], Number(most), seeded('halves', split));
    const [first, second] = [0, 1].map((side) => new Set(people.filter((_, place) => place % 2 === side)));
    return audited(...[first, second].map((half) => all.filter((spoken) => half.has(whose(spoken)))));
  });
  console.log({ ...summaryOf(results), named: results.flatMap(({ forms }) => forms) });
}

function planted(worlds = 20, people = 150, only = '') {
  const sideOf = (side, options) =>
    [...dialoguesOf(side, { people: Number(people), ...options })].map((each) => spokenOf(each));
  const rows = Object.entries(SIMULATORS)
    .filter(([name]) => name.match(only))
    .map(([name, [form, law]]) => {
      const results = Array.from({ length: Number(worlds) * (form ? 1 : 5) }, (_, seed) => {
        // Chinese has no capitals.
        const language = seed % 2 && !law.capitals ? 'zh' : 'en';
        return audited(sideOf('real', { seed, language }), sideOf('simulated', { seed, language, ...law }));
      });
      return [name, { ...summaryOf(results), named: results.filter(({ forms }) => forms.includes(form)).length }];
    });
  console.table(Object.fromEntries(rows));
}

function speed(dialogues = 100_000, form = 'en') {
  const folder = mkdtempSync(join(tmpdir(), 'omni-dialogues-'));
  // The turns are as long and as many as those of tau-bench's users.
  const law = { people: Number(dialogues) / 4, language: form === 'zh' ? 'zh' : 'en', words: 18, turns: 7 };
  const [real, simulated] = ['real', 'simulated'].map((side) => {
    const file = join(folder, `${side}.${form === 'csv' ? 'csv' : 'jsonl'}`);
    let text = form === 'csv' ? 'id,person,system,task,success,role,text\n' : '';
    for (const dialogue of dialoguesOf(side, law)) {
      const { messages, ...about } = dialogue;
      if (form !== 'csv') text += `${JSON.stringify(dialogue)}\n`;
      else for (const { role, content } of messages) text += `${Object.values(about)},${role},"${content}"\n`;
      if (text.length < 2 ** 20) continue;
      appendFileSync(file, text);
      text = '';
    }
    appendFileSync(file, text);
    return file;
  });
  try {
    console.log(
      measure(folder, ['dialogue', 'audit', '--real', real, '--simulated', simulated, '--out', join(folder, 'run')]),
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const [study, ...given] = process.argv.slice(2);
await { halves, planted, speed }[study](...given);
