// Lets a long run end in good order when it is told to stop.
#pragma once

namespace warplint {

/// From now on, SIGINT, SIGTERM and SIGHUP are only noted.
void noteInterrupts();
/// The signal that came; 0 if none has.
int interruptSignal();
/// Ends the process as that signal would have, if one came.
void endIfInterrupted();

} // namespace warplint
