import type { Plugin as TuiV2 } from "@opencode/plugin/tui";
import type { TuiPluginModule as TuiV1 } from "@opencode-ai/plugin/tui";
import { follow, sidebar } from "./sidebar.ts";

/** Belay's half in the terminal interface. OpenCode 1 calls `tui`, and OpenCode 2 `setup`. */
const plugin: TuiV1 & TuiV2.Definition = {
  id: "belay",

  async tui({ slots, state, theme }) {
    const colours = () => {
      const { text, textMuted, success, error, warning } = theme.current;
      return { plain: text, strong: text, muted: textMuted, good: success, bad: error, busy: warning };
    };
    const directory = (): string => state.path.directory;
    const render = (_: unknown, props: { session_id: string }) => sidebar(directory, () => props.session_id, colours);
    slots.register({ order: 150, slots: { sidebar_content: render } });
  },

  setup(host) {
    const directory = (): string => (host.location ?? host.data.location.default()).directory;
    const colours = () => {
      const { base, muted, feedback } = host.theme.text;
      const [good, bad, busy] = [feedback.success.base, feedback.error.base, feedback.warning.base];
      return { plain: base, strong: base, muted, good, bad, busy };
    };
    host.ui.slot({ append: "sidebar.content", render: (props) => sidebar(directory, () => props.sessionID, colours) });

    // The server's half cannot show a toast, and the sidebar may be closed.
    const openSession = (): string | undefined => {
      const route = host.ui.router.current();
      return route.type === "session" ? host.data.session.root(route.sessionID) : undefined;
    };
    const notice = (message: string): void => host.ui.toast.show({ title: "Belay", message, duration: 10_000 });
    host.ui.slot({ append: "app", render: () => void follow(directory, openSession, { notice }) });
  },
};

export default plugin;
