mod examples;
mod plans;
