// Imports point one way. Each list runs from the top layer down: a folder may import only those after it.
const layers = ['cli', 'api', 'suites', 'engine', 'reports', 'analyses', 'memory-strategies', 'src'];
const core = [
  'curate',
  'runs',
  'dialogue',
  'simulators',
  'scoring',
  'tasks',
  'text',
  'models',
  'store',
  'trace',
  'base',
];

const downwardOnly = (folders) =>
  folders.slice(1).map((folder, at) => ({
    name: `${folder}-imports-upward`,
    severity: 'error',
    from: { path: `^${folder}/` },
    to: { path: `^(${folders.slice(0, at + 1).join('|')})/` },
  }));

module.exports = {
  forbidden: [
    ...downwardOnly(layers),
    ...downwardOnly(core.map((folder) => `src/${folder}`)),
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    {
      name: 'memories-see-only-what-they-are-given',
      severity: 'error',
      from: { path: '^memory-strategies/' },
      to: { path: '^src/(runs|scoring|curate)/|^src/store/' },
    },
    {
      name: 'no-development-packages',
      severity: 'error',
      from: {},
      to: { dependencyTypes: ['npm-dev', 'npm-no-pkg'], pathNot: '@types/' },
    },
  ],
  options: {
    parser: 'swc',
    doNotFollow: { path: 'node_modules' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
