import { exec, spawnSync } from 'node:child_process';

/** Runs a fixed command line, and ends this process if it fails. */
export function run(command, stdio = 'inherit') {
  const { status } = spawnSync(command, { shell: true, stdio });
  if (status !== 0) process.exit(status ?? 1);
}

/** The same for several at once. Each one's output is printed whole when it ends. */
export async function runTogether(commands) {
  const passes = (command) =>
    new Promise((resolve) =>
      exec(command, { maxBuffer: Infinity }, (error, stdout, stderr) => {
        process.stdout.write(`${error ? 'Failed' : 'Passed'}: ${command}\n${stdout}${stderr}`);
        resolve(!error);
      }),
    );
  const passed = await Promise.all(commands.map(passes));
  if (passed.includes(false)) process.exit(1);
}
