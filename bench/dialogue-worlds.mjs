// Made-up support conversations whose law is known. Each person has lasting habits, and each task its difficulty.
import { seeded } from '../dist/src/base/random.js';

const LANGUAGES = {
  en: {
    words: `order parcel refund my the is was not here yet it late broken need want change address card charged twice
      size return label ticket week today still box wrong_item cancel send new one account for to and with a on`,
    space: ' ',
    ...{ polite: 'please', doubt: 'maybe', blame: 'useless', question: '?', farewell: 'thanks, bye' },
    ...{ offer: 'Shall I go ahead?', yes: 'Yes, go ahead.', slip: 'How can I help you today?' },
    replies: ['I see.', 'Let me look.'],
  },
  zh: {
    words: `订单 快递 退款 我 的 还 没有 到 已经 坏 需要 想 修改 地址 银行 两次 尺寸 退货 标签 今天 上周 盒子 取消 发货
      新 账户 东西 衣服 客服 手机 价格 时间 商品 质量 颜色 电话`,
    space: '',
    ...{ polite: '麻烦你', doubt: '可能', blame: '太差', question: '？', farewell: '谢谢，再见' },
    ...{ offer: '请确认是否办理？', yes: '好的，请帮我办理。', slip: '有什么可以帮您？' },
    replies: ['明白了。', '我查一下。'],
  },
};

/** Each agent's lift to the log odds of success. */
const SYSTEMS = { weak: -1, middling: 0, strong: 1 };
const TASKS = 60;

const PEOPLE = {
  ...{ words: 8, turns: 4, polite: 0.15, doubt: 0.08, blame: 0.12, question: 0.3, farewell: 0.25 },
  ...{ lift: 0, order: 1, difficulty: 1, earlyStop: 0, emptyTurn: 0, loop: 0, roleSlip: 0, capitals: 0 },
};

/** By name: the fault that must be named, and how the simulator's law differs from people's. */
export const SIMULATORS = {
  perfect: [undefined, {}],
  'half again as wordy': ['wordsPerTurn', { words: 12 }],
  'a third fewer turns': ['turnsPerDialogue', { turns: 2.7 }],
  'polite in 40% of turns, not 15%': ['politeTurns', { polite: 0.4 }],
  'never blames': ['blameWords', { blame: 0 }],
  'always says goodbye': ['endsWithFarewell', { farewell: 1 }],
  'starts each turn with a capital': ['discriminator', { capitals: 1 }],
  'stops early in 15%': ['earlyStop', { earlyStop: 0.15 }],
  'an empty turn in 15%': ['emptyTurn', { emptyTurn: 0.15 }],
  'loops in 15%': ['loop', { loop: 0.15 }],
  'slips out of role in 15%': ['roleSlip', { roleSlip: 0.15 }],
  'easier on the agent': ['success', { lift: 1.2 }],
  'reverses the agents': ['order', { order: -1 }],
  'finds all tasks equally hard': ['tasks', { difficulty: 0 }],
};

const normal = (random) => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
const geometric = (mean, random) => 1 + Math.floor(Math.log(1 - random()) / Math.log(1 - 1 / Math.max(1.01, mean)));

/** `people` each hold `each` dialogues. Sides of different names have different people. */
export function* dialoguesOf(side, { people, each = 2, seed = 1, language = 'en', ...changes }) {
  const law = { ...PEOPLE, ...changes };
  const say = LANGUAGES[language];
  const vocabulary = say.words.split(/\s+/);
  const hardness = seeded('tasks', seed);
  const difficulties = Array.from({ length: TASKS }, () => 1.5 * normal(hardness));
  const random = seeded(side, seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  for (let person = 0; person < people; person++) {
    const [wordy, patient, manners] = [0.4, 0.3, 0.6].map((spread) =>
      Math.exp(spread * normal(random) - spread ** 2 / 2),
    );
    const turn = () => {
      const words = Array.from({ length: geometric(law.words * wordy, random) }, () => pick(vocabulary));
      if (random() < law.polite * manners) words[0] = say.polite;
      if (random() < law.blame / manners) words[words.length - 1] = say.blame;
      else if (random() < law.doubt) words[words.length >> 1] = say.doubt;
      const text = words.join(say.space) + (random() < law.question ? say.question : '');
      return random() < law.capitals ? text[0].toUpperCase() + text.slice(1) : text;
    };
    for (let count = 0; count < each; count++) {
      const turns = Array.from({ length: geometric(law.turns * patient, random) }, turn);
      if (random() < law.farewell) turns[turns.length - 1] = say.farewell;
      if (random() < law.emptyTurn) turns[0] = '';
      if (random() < law.roleSlip) turns[0] = say.slip;
      if (random() < law.loop) turns.splice(0, 3, ...Array(3).fill(vocabulary.slice(0, 7).join(say.space)));
      const messages = turns.flatMap((content, place) => [
        { role: 'user', content },
        { role: 'assistant', content: say.replies[place % 2] },
      ]);
      if (random() < law.earlyStop) {
        messages.at(-1).content = say.offer;
        messages.push({ role: 'user', content: `${say.yes} ###STOP###` });
      }
      const [task, system] = [Math.floor(random() * TASKS), pick(Object.keys(SYSTEMS))];
      const odds = law.lift + law.order * SYSTEMS[system] - law.difficulty * difficulties[task];
      const success = random() < 1 / (1 + Math.exp(-odds));
      yield {
        id: `${side}-${person}-${count}`,
        person: `${side}-${person}`,
        system,
        task: String(task),
        success,
        messages,
      };
    }
  }
}
