// Runs a test in an offline Firefox. Playwright can drive only its own build of that, so this
// speaks Marionette, and offers the few methods of Playwright's page that the tests need.
const {spawn} = require('child_process');
const {once} = require('events');
const fs = require('fs');
const net = require('net');
const os = require('os');
const path = require('path');
const {setTimeout: sleep} = require('timers/promises');

const PREFERENCES = {
    'marionette.port': 0,
    'network.dns.disabled': true,
    'network.captive-portal-service.enabled': false,
    'network.connectivity-service.enabled': false,
    'network.trr.mode': 5,
    'app.normandy.enabled': false,
    'app.update.enabled': false,
    'datareporting.policy.dataSubmissionEnabled': false,
    'dom.push.connection.enabled': false,
    'extensions.update.enabled': false,
    'media.gmp-manager.updateEnabled': false,
    'services.settings.server': 'data:,',
    // Each of these saves processes or work at the start.
    'browser.newtabpage.enabled': false,
    'browser.startup.page': 0,
    'dom.ipc.processPrelaunch.enabled': false,
    'fission.autostart': false,
};

// WebDriver's codes.
const KEYS = {
    Tab: '\ue004',
    Enter: '\ue007',
    Escape: '\ue00c',
    ArrowLeft: '\ue012',
    ArrowUp: '\ue013',
    ArrowRight: '\ue014',
    ArrowDown: '\ue015'
};

async function portOf(browser, profile) {
    const file = path.join(profile, 'MarionetteActivePort');

    for (let tries = 0; tries < 1200 && browser.exitCode === null; tries++) {
        const port = fs.existsSync(file) && Number(fs.readFileSync(file, 'utf8'));

        if (port)
            return port;
        await sleep(100);
    }
    throw new Error('Firefox did not start');
}

// Each is its length, a colon, and JSON.
async function* messagesOf(socket) {
    let bytes = Buffer.alloc(0);

    for await (const more of socket) {
        bytes = Buffer.concat([bytes, more]);
        for (let colon; (colon = bytes.indexOf(':')) > 0;) {
            const end = colon + 1 + Number(bytes.subarray(0, colon).toString());

            if (bytes.length < end)
                break;
            yield JSON.parse(bytes.subarray(colon + 1, end).toString());
            bytes = bytes.subarray(end);
        }
    }
    throw new Error('Firefox hung up');
}

// Returns a function that sends one command and gives its result.
async function connect(socket) {
    const messages = messagesOf(socket);
    let id = 0;

    await messages.next();
    return async (command, parameters = {}) => {
        const text = JSON.stringify([0, ++id, `WebDriver:${command}`, parameters]);

        socket.write(`${Buffer.byteLength(text)}:${text}`);

        const [, , error, result] = (await messages.next()).value;

        if (error)
            throw new Error(`${command}: ${error.message}`);
        return result?.value;
    };
}

function pageOf(send, complaints) {
    const evaluate = (code, ...args) =>
        send('ExecuteScript', {script: `return (${code})(...arguments)`, args});
    const press = (keys) => send('PerformActions', {
        actions: [{
            type: 'key',
            id: 'keys',
            actions: keys.flatMap((value) => [{type: 'keyDown', value}, {type: 'keyUp', value}])
        }]
    });
    const collect = async () =>
        complaints.push(...await evaluate(() => window.errors?.splice(0) ?? []));
    // An error before this leaves the page unfinished, which shows.
    const navigate = async (command, parameters) => {
        await collect();
        await send(command, parameters);
        await evaluate(() => {
            window.errors ??= [];
            window.onerror = (message) => window.errors.push(message);
        });
    };

    return {
        collect,
        evaluate,
        goto: (url) => navigate('Navigate', {url}),
        reload: () => navigate('Refresh'),
        goBack: () => navigate('Back'),
        readAll: (selector, read) =>
            evaluate(`(selector) => [...document.querySelectorAll(selector)]
                .filter((element) => element.checkVisibility()).map(${read})`,
                     selector),
        click: async (value) =>
            send('ElementClick',
                 {id: Object.values(await send('FindElement', {using: 'css selector', value}))[0]}),
        screenshot: async ({path: file}) =>
            fs.writeFileSync(file, await send('TakeScreenshot', {full: true}), 'base64'),
        keyboard: {press: (key) => press([KEYS[key] ?? key]), type: (text) => press([...text])},
    };
}

// As browser.js's inBrowser.
exports.inFirefox = async (test, {viewport}) => {
    const profile = fs.mkdtempSync(path.join(os.tmpdir(), 'firefox-'));

    fs.writeFileSync(
        path.join(profile, 'user.js'),
        Object.entries(PREFERENCES)
            .map(([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`)
            .join(''));

    const browser = spawn(
        'firefox-esr',
        [
            '--headless',
            '--offline',
            '--marionette',
            '--no-remote',
            '--profile',
            profile,
            '--width',
            `${viewport.width}`,
            '--height',
            `${viewport.height}`,
        ],
        {stdio: 'ignore', env: {...process.env, HOME: profile, MOZ_CRASHREPORTER_DISABLE: '1'}});
    const ended = once(browser, 'exit');
    const complaints = [];
    let socket;

    try {
        socket = net.connect(await portOf(browser, profile), '127.0.0.1');

        const send = await connect(socket);
        const page = pageOf(send, complaints);

        await send('NewSession');
        await test(page, complaints);
        await page.collect();
    } finally {
        socket?.destroy();
        browser.kill();
        await ended;
        fs.rmSync(profile, {recursive: true, force: true, maxRetries: 10});
    }
    if (complaints.length)
        throw new Error(complaints.slice(0, 5).join('\n'));
};
