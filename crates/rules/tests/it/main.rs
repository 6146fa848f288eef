mod docs;
mod limits;
mod official;
mod scenarios;
mod script;
