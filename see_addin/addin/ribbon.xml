<?xml version="1.0" encoding="UTF-8"?>
<customUI xmlns="http://schemas.microsoft.com/office/2009/07/customui">
  <ribbon>
    <tabs>
      <tab id="seeMainMenu" label="Main Menu" keytip="S">
        <group id="seeRun" label="Run">
          <button id="seeAllThrough" tag="all_through" label="All through" size="large" imageMso="MacroPlay"
                  onAction="SeePress" keytip="A" screentip="All through"
                  supertip="Check the model, estimate every equation and fill the simulation sheet."/>
        </group>
        <group id="seeStages" label="Step by step">
          <button id="seeCheck" tag="model_check" label="Model Check" size="large" imageMso="ErrorChecking"
                  onAction="SeePress" keytip="C" screentip="Model Check"
                  supertip="List every problem in the data and the model, without estimating."/>
          <button id="seeSolve" tag="model_solve" label="Model Solve" size="large" imageMso="FunctionWizard"
                  onAction="SeePress" keytip="M" screentip="Model Solve"
                  supertip="Estimate every equation and write its statistics on the model sheet."/>
          <button id="seeSimulation" tag="simulation" label="Simulation" size="large" imageMso="ChartTrendline"
                  onAction="SeePress" keytip="S" screentip="Simulation"
                  supertip="Bring the forecasts up to date and show the simulation sheet."/>
        </group>
        <group id="seeSheets" label="Working sheets">
          <button id="seeNewFile" tag="new_file" label="In a new file" size="large" imageMso="FileNew"
                  onAction="SeePressInNewFile" keytip="N" screentip="Working sheets in a new file"
                  supertip="Start a workbook with data, model and help sheets."/>
          <button id="seeThisFile" tag="this_file" label="In this file" size="large" imageMso="SheetInsert"
                  onAction="SeePress" keytip="T" screentip="Working sheets in this file"
                  supertip="Add the data, model and help sheets that this workbook lacks. Nothing else changes."/>
        </group>
        <group id="seeView" label="View">
          <button id="seeGraph" tag="graph" label="Graph" size="large" imageMso="ChartTypeLineInsertGallery"
                  onAction="SeePress" keytip="G" screentip="Graph"
                  supertip="Chart the variables whose rows are selected."/>
          <button id="seeHelp" tag="help" label="Help" size="large" imageMso="Help"
                  onAction="SeeHelp" keytip="H" screentip="Help"
                  supertip="Show the option types and the terms that the model sheet takes."/>
        </group>
      </tab>
    </tabs>
  </ribbon>
</customUI>
