/**
 * Evaluates Mendix expressions against your own objects, and says exactly when workflow timers
 * fire. Start with {@link duetime.Engine}.
 */
package duetime;
