mod examples;
mod plans;
mod references;
