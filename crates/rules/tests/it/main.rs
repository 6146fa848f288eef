mod docs;
mod http_steps;
mod limits;
mod official;
mod scenarios;
mod script;
mod unchecked;
