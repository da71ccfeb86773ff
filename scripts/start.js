// npm runs scripts in the package's folder. Belay should work where the command was typed.
process.chdir(process.env.INIT_CWD ?? ".");
await import("../dist/cli.js");
