import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const FILES =
  "**/{*.timers.toml,*.schema.toml,duetime.toml,*.bpmn,*.bpmn2,*.bpmn20.xml,*.bpmn.xml,*.jsonl}";

let client: LanguageClient | undefined;

export async function activate({ subscriptions }: ExtensionContext): Promise<void> {
  const outputChannel = window.createOutputChannel("duetime", { log: true });
  const restart = async () => {
    await deactivate();
    const settings = workspace.getConfiguration("duetime");
    const command = settings.get("path", "duetime");
    const server = { command, args: ["lsp", ...settings.get<string[]>("arguments", [])] };
    const documentSelector = [{ language: "mxexpr" }, { scheme: "file", pattern: FILES }];
    client = new LanguageClient("duetime", server, { documentSelector, outputChannel });
    await client.start().catch(() => void explain(command));
  };
  subscriptions.push(
    outputChannel,
    commands.registerCommand("duetime.restart", restart),
    workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration("duetime") && restart(),
    ),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.stop();
}

async function explain(command: string): Promise<void> {
  const message = `Cannot start "${command} lsp". Install duetime, or set duetime.path to where it is.`;
  if (await window.showErrorMessage(message, "Open settings")) {
    await commands.executeCommand("workbench.action.openSettings", "duetime.path");
  }
}
