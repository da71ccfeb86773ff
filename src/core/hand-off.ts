export const HAND_OFF_VARIABLE = "BELAY_HAND_OFF";

/** The id of the task, if this process works on one that an agent in another host handed over. */
export const handOffId = (): string | undefined => process.env[HAND_OFF_VARIABLE] || undefined;
