// Model-written stories, composed as shoppers' days and not from the retrieval rules. None was used to set a threshold.
// Each has a purchase, the events that led to it (some share no word with it), and look-alikes that did not.
import { hour, record, type Traces } from '../support/traces.js';

type Seen = readonly [scenario: 'video' | 'live' | 'ads' | 'search' | 'shop', daysBefore: number, text: string];

interface Story {
  bought: string;
  category: string;
  causes: Seen[];
  lookAlikes: Seen[];
}

const ENGLISH: Story[] = [
  {
    bought: 'Stainless steel espresso machine with milk frother',
    category: 'Coffee makers',
    causes: [
      ['video', 12, 'I stopped buying cafe lattes and this is what I saved'],
      ['search', 9, 'espresso machine for beginners'],
      ['live', 4, 'Barista hour: dialling in espresso at home'],
      ['shop', 1, 'Compact espresso machine, 15 bar'],
    ],
    lookAlikes: [
      ['video', 6, 'How to clean a stainless steel sink'],
      ['video', 3, 'Fixing a washing machine that will not drain'],
    ],
  },
  {
    bought: 'Waterproof hiking boots for women',
    category: 'Outdoor shoes',
    causes: [
      ['video', 20, 'Five days hiking the Tiger Leaping Gorge'],
      ['search', 7, 'hiking boots or trail runners'],
      ['video', 5, 'Why you keep getting blisters on the trail'],
      ['ads', 2, 'Ridgeline waterproof boots, autumn sale'],
    ],
    lookAlikes: [['video', 8, 'Waterproof mascara, tested in the rain']],
  },
  {
    bought: 'Automatic cat feeder with timer',
    category: 'Pet bowls and feeders',
    causes: [
      ['search', 6, 'can I leave my cat alone for a weekend'],
      ['video', 5, 'Three automatic feeders against one hungry cat'],
      ['shop', 2, 'Gravity pet feeder, 3 litres'],
    ],
    lookAlikes: [
      ['video', 10, 'Driving an automatic for the first time'],
      ['search', 4, 'pomodoro timer'],
    ],
  },
  {
    bought: 'Ergonomic office chair with lumbar support',
    category: 'Office furniture',
    causes: [
      ['search', 25, 'lower back pain from sitting'],
      ['video', 14, 'A physio explains lumbar support'],
      ['search', 3, 'ergonomic chair review'],
      ['live', 0.2, 'Factory prices on desks and office chairs tonight'],
    ],
    lookAlikes: [['video', 9, 'The funniest office pranks of the year']],
  },
  {
    bought: 'Beginner ukulele, 23 inch, with tuner and bag',
    category: 'Musical instruments',
    causes: [
      ['video', 16, 'Grandma plays the ukulele on her porch'],
      ['video', 11, 'Four ukulele chords, a hundred songs'],
      ['search', 2, 'soprano or concert ukulele'],
    ],
    lookAlikes: [
      ['video', 5, 'Beginner push-up plan'],
      ['shop', 7, 'Canvas shopping bag'],
    ],
  },
  {
    bought: 'Air purifier with HEPA filter for bedrooms',
    category: 'Home appliances',
    causes: [
      ['search', 18, 'sneezing every morning'],
      ['video', 8, 'Do air purifiers help with dust allergies?'],
      ['ads', 3, 'PureNest HEPA purifier'],
    ],
    lookAlikes: [
      ['video', 4, 'Crispy wings in the air fryer'],
      ['video', 13, 'This old age filter made my mother cry'],
    ],
  },
  {
    bought: "Children's balance bike, 12 inch",
    category: 'Ride-on toys',
    causes: [
      ['search', 10, 'birthday present for a three year old'],
      ['video', 6, 'From balance bike to pedals in one afternoon'],
      ['shop', 1, 'Wooden balance bike for toddlers'],
    ],
    lookAlikes: [['search', 3, 'check my phone balance']],
  },
  {
    bought: 'Kitchen paper, twelve rolls',
    category: 'Household supplies',
    causes: [],
    lookAlikes: [['video', 2, 'Cinnamon rolls from a tiny kitchen']],
  },
];

const CHINESE: Story[] = [
  {
    bought: '户外帐篷 全自动 防雨 双人',
    category: '露营装备',
    causes: [
      ['video', 15, '周末带孩子去湖边露营'],
      ['search', 8, '帐篷怎么选'],
      ['live', 3, '户外装备专场，帐篷睡袋都有'],
      ['video', 2, '在山顶过夜看星星是什么体验'],
    ],
    lookAlikes: [['video', 5, '全自动洗衣机不排水怎么办']],
  },
  {
    bought: '婴儿奶粉 三段 800克',
    category: '母婴食品',
    causes: [
      ['search', 9, '一岁宝宝断奶'],
      ['video', 6, '儿科医生教你挑奶粉'],
      ['shop', 1, '婴儿配方奶粉 试用装'],
    ],
    lookAlikes: [['video', 4, '三段式投篮教学']],
  },
  {
    bought: '碳素鱼竿 超轻 钓鱼套装',
    category: '渔具',
    causes: [
      ['video', 21, '老张在水库钓鱼，一天二十斤'],
      ['live', 7, '夜里钓鱼直播'],
      ['search', 2, '新手鱼竿推荐'],
    ],
    lookAlikes: [['shop', 6, '秋季运动套装']],
  },
  {
    bought: '家用跑步机 静音 可折叠',
    category: '健身器材',
    causes: [
      ['search', 19, '怎么减肥最快'],
      ['video', 10, '每天跑步五公里，一个月的变化'],
      ['ads', 2, '静音跑步机 限时优惠'],
    ],
    lookAlikes: [
      ['video', 5, '折叠手机值得买吗'],
      ['search', 8, '微信怎么静音'],
    ],
  },
  {
    bought: '保湿面霜 敏感皮肤适用',
    category: '护肤品',
    causes: [
      ['search', 5, '冬天脸干起皮'],
      ['video', 4, '敏感皮肤怎么保湿'],
      ['live', 0.1, '今晚面霜买一送一'],
    ],
    lookAlikes: [['video', 9, '游戏新皮肤上线了']],
  },
];

const BACKGROUND = {
  en: `Evening news in two minutes|A street singer stops the crowd|Making tofu in the village|The goal of the season|My first day at the new job|How bridges stand up|A parrot argues with its owner|Night market food tour|Restoring a rusty knife|The best jokes of the week|Snow falls on the old town|What to cook with three eggs|A magic trick for children|Harvest time in the orchard|Learn ten words of Spanish|Home haircut goes wrong`,
  zh: `两分钟看完今日新闻|街头歌手唱哭路人|农村大叔做豆腐|本赛季最佳进球|第一天上班的经历|大桥是怎么建成的|鹦鹉和主人吵架|夜市小吃探店|修复一把生锈的刀|本周最好笑的段子|古城下雪了|三个鸡蛋能做什么菜|教孩子变魔术|果园丰收了|每天学十个单词|在家理发翻车了`,
};

const BUYING_HOUR = 24 * 40 + 12;

function seen([scenario, daysBefore, text]: Seen, cause: boolean): object {
  const time = hour(BUYING_HOUR - 24 * daysBefore);
  return {
    video: record('Video Browsing', time, { caption: text, cause }, 'like'),
    live: record('Live Streaming', time, { live_title: text, live_total_user_cnt: 9, cause }, 'like'),
    ads: record('Advertisement', time.slice(0, 10), { product: text, show_cnt: 1, cause }, 'like'),
    search: record('Search Behavior', time, { cause }, { type: 'search', keyword: text }),
    shop: record('E-commerce', time, { item_title: text, cause }, { type: 'cart', is_add_to_cart: true }),
  }[scenario];
}

/** One user for each story. A true link has `cause: true` in its context, which no study reads. */
export function storyTraces(language: 'en' | 'zh'): Traces {
  const background = BACKGROUND[language].split('|').map((text, n) => seen(['video', 1.3 + 1.7 * n, text], false));
  const users = (language === 'en' ? ENGLISH : CHINESE).map(({ bought, category, causes, lookAlikes }, n) => [
    `story${n}`,
    [
      ...background,
      ...causes.map((each) => seen(each, true)),
      ...lookAlikes.map((each) => seen(each, false)),
      record(
        'E-commerce',
        hour(BUYING_HOUR),
        { item_title: bought, category_level1_name: category },
        { type: 'purchase', is_pay: true },
      ),
    ],
  ]);
  return Object.fromEntries(users);
}
