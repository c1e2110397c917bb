// The words of the made-up traces.
const list = (text) => text.trim().split(/\s+/);

export const LANGUAGES = {
  en: {
    space: ' ',
    scenarios: {
      video: 'Video Browsing',
      live: 'Live Streaming',
      ads: 'Advertisement',
      shop: 'E-commerce',
      search: 'Search Behavior',
      service: 'Customer Service',
    },
    topics: list('baking cycling puppies pottery guitars hiking laptops knitting football origami dumplings astronomy'),
    words: list(`we an of with maker explains which useful rare plain bright early late street harbor garden studio
      bargain tonight neighbors learn that easy method five minutes during until green tiny heavy school journey rhythm
      cousin opens second round guide careful spring autumn station warm gentle busy calm table window number`),
    complaints: [
      'my order is late',
      'I want my money back now',
      'fine',
      'the box was empty',
      'great, thank you',
      'useless',
      ' ',
    ],
    replies: ['I am looking into it.', 'Thank you for waiting.'],
    profile: (age) => `This user is ${age} and rents a flat by the coast.`,
  },
  zh: {
    space: '',
    second: '秒',
    scenarios: {
      video: '视频浏览',
      live: '直播间',
      ads: '广告推荐',
      shop: '商城购物',
      search: '搜索行为',
      service: '电商客服对话',
    },
    topics: list('烘焙 骑行 小狗 陶艺 吉他 徒步 笔记本 编织 足球 折纸 饺子 天文'),
    words: list(`我们 师傅 讲解 哪个 实用 少见 普通 明亮 清晨 傍晚 街头 码头 花园 工坊 优惠 今晚 邻居 学会 轻松 办法
      五分 期间 直到 绿色 小巧 学校 旅途 节奏 表哥 打开 第二轮 攻略 仔细 春天 秋天 车站 暖和 忙碌 桌子 窗边`),
    complaints: ['订单怎么还没到', '马上把钱退给我', '行', '盒子是空的', '太好了，多谢', '一点用都没有', '会话转移中'],
    replies: ['正在为您核实。', '感谢您的耐心等待。'],
    profile: (age) => `该用户${age}岁，在海边租房住。`,
  },
};
