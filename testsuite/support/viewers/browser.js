// Runs a test in an offline Chromium, and fails it if the page complains.
const {execSync} = require('child_process');
const {chromium} = require('playwright-core');

// `test` gets Playwright's page, and the list of complaints, to which it may add.
exports.inBrowser = async (test, {args = [], viewport = undefined}) => {
    const browser = await chromium.launch({
        executablePath: execSync('command -v chromium').toString().trim(),
        args: ['--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND', ...args],
    });
    const complaints = [];

    try {
        const page = await browser.newPage({offline: true, viewport});

        page.on('pageerror', (error) => complaints.push(error.message));
        page.on('dialog', (dialog) => complaints.push(dialog.message()) && dialog.dismiss());
        await test(page, complaints);
    } finally {
        await browser.close();
    }
    if (complaints.length)
        throw new Error(complaints.slice(0, 5).join('\n'));
};
