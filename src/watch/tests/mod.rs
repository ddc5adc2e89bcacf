mod model;
mod simulation;
mod timers;
