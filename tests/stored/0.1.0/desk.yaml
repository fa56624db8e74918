time_unit: min
parameters: {agents: 2}
sources: {Door: {rate: 0.5, until: 40, to: Café}}
stations:
  Café: {servers: agents, service: exponential(mean=2), target_wait: 2}
scenarios: {three: {agents: 3}}
