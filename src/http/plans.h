// What each route does. See http/routes.cc for the table and http/routes.h for the contract.
#pragma once

#include "http/routes.h"

namespace tally::http {

// counting_plans.cc
Plan PlanIncrement, PlanUndo, PlanBatch, PlanBadge;

// reading_plans.cc
Plan PlanCounts, PlanRead, PlanTop, PlanRank, PlanHistory, PlanCounters;

// event_plan.cc
Plan PlanEvents;

// admin_plans.cc
Plan PlanSet, PlanDelete, PlanMerge, PlanErase, PlanRecount, PlanIgnored;
Plan PlanListBoards, PlanReadBoard, PlanConfigureBoard, PlanDeleteBoard;
Plan PlanListTokens, PlanCreateToken, PlanRevokeToken;

// transfer_plans.cc
Plan PlanImport, PlanBackup, PlanRestore;

// service_plans.cc
Plan PlanHealth, PlanReadiness, PlanMetrics, PlanRollUp;

}  // namespace tally::http
