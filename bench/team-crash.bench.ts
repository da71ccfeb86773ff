import { crashTeam } from "../test/harness/real-hosts/team-crash.ts";
import { onEachHost } from "../test/harness/real-hosts/world.ts";
import { report, timed } from "./report.ts";

onEachHost((scenario, host) => {
  scenario("eight members, 1,000 messages, 100 contested claims and kill -9", async (world) => {
    const time = await timed(() => crashTeam(world, { steps: 5, messages: 25, claims: 5 }));
    report(`${host.name}: 1,000 messages and 100 contested claims across a crash`, time);
  });
});
